manifest = jsondecode(fileread('manifest.json'));
names = {'label'};
choices = {{'anger', 'fear', 'joy', 'relief', 'sadness'}};
file = fopen('predictions.csv', 'w');
fprintf(file, 'video,%s\n', strjoin(names, ','));
for k = 1:numel(manifest.videos)
    output = cellfun(@(own) own(randi(numel(own))), choices);  % your system's output goes here
    fprintf(file, '"%s",%s\n', manifest.videos(k).id, strjoin(output, ','));
end
fclose(file);
